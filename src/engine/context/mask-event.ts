import type { Diagnostic, SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import type { TargetEvent } from './events.ts';

type Mask = (text: string) => string;

function maskLocation(location: SourceLocation, mask: Mask): SourceLocation {
  const { file, line, column, sourceLine } = location;
  return { file, line, column, sourceLine: sourceLine && mask(sourceLine) };
}

function maskDiagnostic({ message, location, hint, trail, headline }: Diagnostic, mask: Mask): Diagnostic {
  return {
    message: mask(message),
    location: location && maskLocation(location, mask),
    hint: hint && mask(hint),
    trail: trail?.map((step) => ({ what: mask(step.what), location: maskLocation(step.location, mask) })),
    headline: headline && mask(headline),
  };
}

export function maskEvent(event: TargetEvent, mask: Mask): TargetEvent {
  switch (event.type) {
    case 'warning':
      return { ...event, diagnostic: maskDiagnostic(event.diagnostic, mask) };
    case 'log':
      return { ...event, message: mask(event.message) };
    case 'planned':
      return event;
    case 'state-started':
      return { ...event, id: mask(event.id) };
    case 'state-ended': {
      const { id, comment, place } = event.state;
      return { ...event, state: { ...event.state, id: mask(id), comment: mask(comment), place: place && mask(place) } };
    }
    case 'output':
      return { ...event, line: mask(event.line) };
  }
}
