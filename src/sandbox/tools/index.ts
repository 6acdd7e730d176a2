import { qvmAppmenus, qvmSyncAppmenus } from './appmenus.ts';
import { qvmFeatures, qvmService, qvmTags } from './features.ts';
import { qvmFirewall } from './firewall.ts';
import { lspci, qvmPci, xl } from './hardware.ts';
import { qvmClone, qvmCreate, qvmRemove } from './lifecycle.ts';
import { qvmCheck, qvmLs } from './listing.ts';
import { qubesDom0Update, qubesVmUpdate, qvmTemplate } from './packages.ts';
import { qvmKill, qvmPause, qvmShutdown, qvmStart, qvmUnpause } from './power.ts';
import { qubesPrefs, qvmPrefs } from './prefs.ts';
import { qvmRun } from './run.ts';
import type { Tool } from './tool.ts';
import { qvmVolume } from './volumes.ts';

/** The commands that dom0 gets, beside qrexec-client. */
export const TOOLS: Readonly<Record<string, Tool>> = {
  lspci,
  'qubes-dom0-update': qubesDom0Update,
  'qubes-prefs': qubesPrefs,
  'qubes-vm-update': qubesVmUpdate,
  'qvm-appmenus': qvmAppmenus,
  'qvm-check': qvmCheck,
  'qvm-clone': qvmClone,
  'qvm-create': qvmCreate,
  'qvm-features': qvmFeatures,
  'qvm-firewall': qvmFirewall,
  'qvm-kill': qvmKill,
  'qvm-ls': qvmLs,
  'qvm-pause': qvmPause,
  'qvm-pci': qvmPci,
  'qvm-prefs': qvmPrefs,
  'qvm-remove': qvmRemove,
  'qvm-run': qvmRun,
  'qvm-service': qvmService,
  'qvm-shutdown': qvmShutdown,
  'qvm-start': qvmStart,
  'qvm-sync-appmenus': qvmSyncAppmenus,
  'qvm-tags': qvmTags,
  'qvm-template': qvmTemplate,
  'qvm-unpause': qvmUnpause,
  'qvm-volume': qvmVolume,
  xl,
};
