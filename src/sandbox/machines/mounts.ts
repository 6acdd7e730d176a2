import fs from 'node:fs';
import path from 'node:path';
import type { Mount } from '../../dom0/job/fstab.ts';
import { isWithin } from '../../engine/host/path.ts';
import { readIfThere } from '../files.ts';
import type { Layout } from '../layout.ts';
import { DEVICES } from './system-layers.ts';

export const bind = (source: string, target: string, ...options: string[]): Mount => [
  source,
  target,
  'none',
  ['bind', 'X-mount.mkdir', ...options].join(','),
];

export const tmpfs = (target: string, mode: string, ...options: string[]): Mount => [
  'tmpfs',
  target,
  'tmpfs',
  [`mode=${mode}`, 'X-mount.mkdir', ...options].join(','),
];

/** The folders are named from the sandbox's `layers`, which keeps the list short and free of the user's commas. */
export function overlay(
  layout: Layout,
  target: string,
  lower: readonly string[],
  folder: string,
  ...more: string[]
): Mount {
  for (const name of ['upper', 'work']) fs.mkdirSync(path.join(folder, name), { recursive: true });
  const near = path.relative(layout.own('layers'), folder);
  const options = `lowerdir=${lower.join(':')},upperdir=${near}/upper,workdir=${near}/work,index=off,metacopy=off`;
  return ['overlay', target, 'overlay', [options, ...more].join(',')];
}

/** /proc, /sys, /dev and /run, with the kernel's settings read-only. */
export function kernelMounts(layout: Layout, root: string): Mount[] {
  return [
    ['proc', `${root}/proc`, 'proc', 'defaults'],
    bind(`${root}/proc/sys`, `${root}/proc/sys`, 'ro'),
    ['sysfs', `${root}/sys`, 'sysfs', 'ro'],
    bind(layout.own('dev'), `${root}/dev`, 'ro'),
    ...DEVICES.map((name) => bind(`/dev/${name}`, `${root}/dev/${name}`, 'ro')),
    tmpfs(`${root}/dev/shm`, '1777'),
    tmpfs(`${root}/run`, '755'),
    tmpfs(`${root}/run/lock`, '1777'),
  ];
}

const NOT_FOR_DOM0 = [
  '/proc',
  '/sys',
  '/dev',
  '/run',
  '/srv',
  '/etc/salt',
  '/snap',
  '/var/lib/docker',
  '/var/lib/containers',
];
const NOT_FOR_FILES = /^(autofs|nsfs|proc|sysfs|devpts|cgroup2?|rpc_pipefs|fuse\.(gvfsd-fuse|portal))$/;

/** This machine's other filesystems, outermost first. A user's roots may be on any of them. */
export function machineMounts(layout: Layout): string[] {
  const points = readIfThere('/proc/self/mounts')
    .split('\n')
    .map((line) => line.split(' '))
    .filter(([, , type]) => type !== undefined && !NOT_FOR_FILES.test(type))
    .map(([, point = '']) =>
      point.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8))),
    );
  const isWanted = (point: string): boolean =>
    point !== '/' &&
    ![...NOT_FOR_DOM0, layout.folder].some((folder) => isWithin(point, folder)) &&
    fs.existsSync(point) &&
    fs.statSync(point).isDirectory();
  return [...new Set(points.filter(isWanted))].sort();
}
