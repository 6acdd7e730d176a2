export { disks, gpus, identity } from './devices.ts';
export { gateways, interfaces, ownAddresses, resolver } from './routes.ts';
export { python, selinux, systemd } from './software.ts';
