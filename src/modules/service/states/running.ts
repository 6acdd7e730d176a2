import { setTimeout as sleep } from 'node:timers/promises';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome, type Plan } from '../../../engine/context/plan.ts';
import { failureOf } from '../../../system/tool.ts';
import { isOffline, noBlockArg, Unit, unmaskArgs, type UnitAction } from '../systemd.ts';
import { needsSwitch, notYetInstalled, planSwitch, switchAtBoot, unavailable } from './enabled.ts';

const args = {
  enable: arg.boolean('Also enable the service at boot, or with False disable it.'),
  init_delay: arg.number('Seconds to wait after the change, before checking on the service.'),
  no_block: noBlockArg,
  sig: arg.string('Has no effect, as in Salt with systemd, which knows its processes.'),
  timeout: arg.number('Has no effect: it is for Windows.'),
  enabled: arg.unsupported('The argument is called `enable`.', null),
};
type ServiceArgs = ArgValues<typeof args> & Partial<ArgValues<typeof unmaskArgs>> & { readonly name: string };

const OFFLINE = 'Running in OFFLINE mode. Nothing to do';

const DONE: Readonly<Record<UnitAction, string>> = {
  start: 'started',
  stop: 'stopped',
  restart: 'restarted',
  reload: 'reloaded',
  'force-reload': 'forcefully reloaded',
};

async function runJob(unit: Unit, job: UnitAction, given: ServiceArgs): Promise<void> {
  await unit.liftMasks(given);
  await unit.run(job, given);
  if (given.init_delay) await sleep(given.init_delay * 1000);
}

async function reach(unit: Unit, active: boolean, given: ServiceArgs): Promise<Outcome> {
  const { name, enable } = given;
  await runJob(unit, active ? 'start' : 'stop', given);
  if (!given.no_block && (await unit.isActive()) !== active) {
    return failed(`Service ${name} failed to ${active ? 'start' : 'die'}; see 'journalctl -u ${name}'`);
  }
  const changes = { [name]: active };
  let outcome: Outcome = { changes, comment: active ? `Started service ${name}` : `Service ${name} was killed` };
  const failure = await failureOf(async () => {
    if (!needsSwitch(await unit.file(), enable)) return;
    const switched = await switchAtBoot(unit, enable);
    outcome = { changes, ...switched, comment: `${switched.comment}, and is ${active ? 'running' : 'dead'}` };
  });
  return failure ? failed(`${outcome.comment}, but ${failure}`, changes) : outcome;
}

async function planActivity(active: boolean, given: ServiceArgs, context: Context): Promise<Plan> {
  const { name, enable } = given;
  const unit = new Unit(context, name);
  const offline = await isOffline(context);
  const [file, isActive] = await Promise.all([unit.file(), unit.isActive()]);
  if (!offline && !file.available && !isActive) {
    if (!active) return unchanged(unavailable(name));
    return context.test ? notYetInstalled(name, 'started') : failed(unavailable(name));
  }
  if (!offline && isActive !== active) {
    const would = `Service ${name} is set to ${active ? 'start' : 'be killed'}`;
    return change({}, () => reach(unit, active, given), { would });
  }
  if (needsSwitch(file, enable)) return planSwitch(unit, enable, () => unit.liftMasks(given));
  if ((await unit.masksToLift(given)).length > 0) {
    const comments = { would: `Service ${name} would be unmasked`, done: `Service ${name} was unmasked` };
    return change({ masked: { old: true, new: false } }, () => unit.liftMasks(given), comments);
  }
  return unchanged(offline ? OFFLINE : `The service ${name} is already ${active ? 'running' : 'dead'}`);
}

function planJob(unit: Unit, job: UnitAction, given: ServiceArgs): Plan {
  const apply = async (): Promise<Outcome> => {
    await runJob(unit, job, given);
    return { changes: { [unit.name]: true }, comment: `Service ${DONE[job]}` };
  };
  return change({}, apply, { would: `Service is set to be ${DONE[job]}` });
}

const details = 'Where systemd is not running, as in the sandbox, nothing is started or stopped; `enable` still works.';

export const running = defineState({
  summary: 'Keep a service running, and restart it when a state that it watches changes.',
  details,
  args: {
    ...args,
    ...unmaskArgs,
    reload: arg.flag('On a watched change, reload the service in place of restarting it.'),
    force: arg.flag('With `reload`, restart a service that cannot reload.'),
    full_restart: arg.flag('Has no effect, as in Salt with systemd: every restart is a full one.'),
  },
  plan: (given, context) => planActivity(true, given, context),
  async onWatch(given, context) {
    if (await isOffline(context)) return unchanged(OFFLINE);
    const unit = new Unit(context, given.name);
    const again = given.reload ? (given.force ? 'force-reload' : 'reload') : 'restart';
    return planJob(unit, (await unit.isActive()) ? again : 'start', given);
  },
});

export const dead = defineState({
  summary: 'Keep a service stopped.',
  details,
  args,
  plan: (given, context) => planActivity(false, given, context),
  async onWatch(given, context) {
    const unit = new Unit(context, given.name);
    return (await unit.isActive()) ? planJob(unit, 'stop', given) : unchanged('Service is already stopped');
  },
});
