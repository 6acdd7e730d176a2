import { arg, type Arg, type ArgValues } from '../../../engine/context/arg.ts';
import { localArg } from '../../../system/accounts/args.ts';
import { accountArg } from '../../../system/files/permissions.ts';

const elsewhere = (system: string): Arg<string | undefined> => arg.string(`Has no effect: it is for ${system}.`);

export const userArgs = {
  uid: arg.integer('The user id. A free one, if not given.'),
  gid: accountArg('The primary group, which must exist.'),
  allow_uid_change: arg.flag("Let an existing user's id change. Files outside the home keep the old one."),
  allow_gid_change: arg.flag("Let an existing user's primary group change."),
  usergroup: arg.boolean("Whether the primary group is one with the user's name. The system's default, if not given."),
  groups: arg.strings('The other groups, which must exist. An empty list leaves all groups.'),
  optional_groups: arg.strings('More groups, which are joined if they exist.'),
  remove_groups: arg.flag('Leave the groups that are not listed, if any are.', true),
  home: arg.string('The home folder. Nothing is moved when it changes.'),
  createhome: arg.flag('Make the home folder if it is missing.', true),
  shell: arg.string('The login shell.'),
  unique: arg.flag('Refuse a user id that another user has.', true),
  system: arg.flag("Take a new user's id from the range for system accounts."),
  nologinit: arg.flag('Leave a new user out of the lastlog and faillog databases.'),
  fullname: arg.string('The full name.'),
  roomnumber: arg.string('The room number.'),
  workphone: arg.string('The work phone number.'),
  homephone: arg.string('The home phone number.'),
  other: arg.string('The last field of the comment, which may hold commas.'),
  password: arg.string('The password hash, or with `hash_password` the password itself.'),
  hash_password: arg.flag('Take `password` as clear text, and hash it with SHA-512 crypt.'),
  enforce_password: arg.flag(
    'Put `password` back if it was changed. With False, set it only where there is none.',
    true,
  ),
  empty_password: arg.flag('Let the user log in without a password.'),
  password_lock: arg.boolean('Lock the password, or with False unlock it.'),
  date: arg.integer('The day of the last password change, counted from 1970.'),
  mindays: arg.integer('The least number of days between password changes.'),
  maxdays: arg.integer('The greatest number of days between password changes.'),
  inactdays: arg.integer('Days from the expiry of the password until the account is locked.'),
  warndays: arg.integer('Days of warning before the password expires.'),
  expire: arg.integer('The day on which the account expires, counted from 1970; -1 for never.'),
  local: localArg,
  loginclass: elsewhere('BSD'),
  win_homedrive: elsewhere('Windows'),
  win_profile: elsewhere('Windows'),
  win_logonscript: elsewhere('Windows'),
  win_description: elsewhere('Windows'),
};

export type UserArgs = ArgValues<typeof userArgs> & { readonly name: string };

/** One difference between a user and the state, and its remedy. */
export interface AccountChange {
  /** The values that it sets, by the names of their arguments. Never a password. */
  readonly sets: Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;
  readonly run: () => Promise<unknown>;
}
