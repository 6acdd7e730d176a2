import { HostError, type Host } from '../host/host.ts';

const TOPS_LIST = '/srv/salt/tops.yaml';

/**
 * Qubes' own `top.sls` looks for a list that qubesctl writes into the management disposable. qctl writes none, and
 * the question is not about the qube, so it is answered here and the qube has no say in it.
 */
export function withoutTopsList(host: Host): Host {
  return new Proxy(host, {
    get(_, member) {
      if (member !== 'stat' && member !== 'read') {
        const found: unknown = Reflect.get(host, member);
        return typeof found === 'function' ? (found.bind(host) as unknown) : found;
      }
      return (path: string, options?: never) => {
        if (path !== TOPS_LIST) return host[member](path, options);
        return member === 'stat'
          ? Promise.resolve(undefined)
          : Promise.reject(new HostError(`${path} does not exist`, 'ENOENT'));
      };
    },
  });
}
