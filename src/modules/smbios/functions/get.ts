import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import { readFact } from '../../../system/probe.ts';
import { runChecked } from '../../../system/tool.ts';

/** dmidecode's keywords, and the kernel's names for the same strings. */
const SYSFS = new Map([
  ['bios-vendor', 'bios_vendor'],
  ['bios-version', 'bios_version'],
  ['bios-release-date', 'bios_date'],
  ['system-manufacturer', 'sys_vendor'],
  ['system-product-name', 'product_name'],
  ['system-version', 'product_version'],
  ['system-serial-number', 'product_serial'],
  ['system-uuid', 'product_uuid'],
  ['system-sku-number', 'product_sku'],
  ['system-family', 'product_family'],
  ['baseboard-manufacturer', 'board_vendor'],
  ['baseboard-product-name', 'board_name'],
  ['baseboard-version', 'board_version'],
  ['baseboard-serial-number', 'board_serial'],
  ['baseboard-asset-tag', 'board_asset_tag'],
  ['chassis-manufacturer', 'chassis_vendor'],
  ['chassis-version', 'chassis_version'],
  ['chassis-serial-number', 'chassis_serial'],
  ['chassis-asset-tag', 'chassis_asset_tag'],
]);

/** What makers leave in a field that they did not fill. */
const PLACEHOLDER =
  /^$|^[0-]+$|^0?1234567|to be filled|not (specified|applicable|available|provided|defined|present)|^(none|n\/a|unknown|default string|system (serial number|version))$/i;

export const get = defineFunction({
  effect: 'reads',
  summary: "One string of the target's firmware tables, or None where it is not set.",
  args: {
    string: arg.string('A keyword of `dmidecode -s`, such as `system-version`.').required(),
    clean: arg.flag('Give None for a placeholder such as "To be filled by O.E.M.".', true),
  },
  async run({ string: keyword, clean }, { host }) {
    const file = SYSFS.get(keyword);
    if (!file && !(await host.which('dmidecode'))) {
      throw new QctlError(`'${keyword}' needs dmidecode, which is not installed`, {
        hint: `These do not: ${[...SYSFS.keys()].join(', ')}.`,
      });
    }
    const said = await (file
      ? readFact(host, `/sys/class/dmi/id/${file}`)
      : runChecked(host, ['dmidecode', '-s', keyword]));
    const value = said.replace(/^#.*\n/gm, '').trim();
    return clean && PLACEHOLDER.test(value) ? null : value;
  },
});
