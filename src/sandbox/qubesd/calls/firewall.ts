import { normaliseRule } from '../../../qubesd/firewall.ts';
import { linesOf } from '../../../qubesd/qubes.ts';
import { refuse } from '../../model/errors.ts';
import { lines, type Methods } from '../call.ts';

export const firewallMethods: Methods = {
  'admin.vm.firewall.Get': { to: 'others', answer: ({ qube }) => lines(qube.firewall) },
  'admin.vm.firewall.Set': {
    to: 'others',
    takes: 'payload',
    answer({ fleet, qube, payload }) {
      if (/(?<!comment=.*)dsthost=[^\s:]*[A-Z][^\s:]*(\s|$)/.test(payload)) refuse('Invalid hostname');
      qube.firewall = linesOf(payload).map(normaliseRule);
      fleet.emit(qube, 'firewall-changed');
    },
  },
};
