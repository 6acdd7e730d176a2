import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import { caselessChoice } from '../../../engine/context/caseless-choice.ts';
import { accountArg } from '../../../system/files/permissions.ts';
import { signatureArgs } from '../../../system/files/signature.ts';
import { sourceArgs } from '../../../system/files/source.ts';

export const extractedArgs = {
  source: arg.value('The archive, as for file.managed.').required(),
  ...sourceArgs,
  ...signatureArgs,
  keep_source: sourceArgs.keep_source.alias('keep'),
  source_hash_update: arg.flag('Extract again when the hash of the archive has changed since the last run.'),
  skip_files_list_verify: arg.flag('Do nothing, and download nothing, while `source_hash` is the one last extracted.'),
  archive_format: caselessChoice(['tar', 'zip'], "The format. The default follows from the source's name."),
  password: arg.string('The password of a zip archive.'),
  options: arg
    .string('Options of tar: --strip-components, --exclude, --no-same-owner, --no-same-permissions, names of members.')
    .default(''),
  list_options: arg.harmless('gzip, bzip2, xz, lzma and zstd are told from the bytes.', null),
  use_cmd_unzip: arg.boolean('Has no effect: unzip is not needed.'),
  extract_perms: arg.flag('Give the files of a zip archive the modes that it holds.', true),
  if_missing: arg.string('Do nothing if this path exists.'),
  overwrite: arg.flag('Extract on every run, even if every path is there.'),
  force: arg.flag('Remove paths that are of another type than in the archive.'),
  clean: arg.flag("Before extracting, remove the archive's top-level paths."),
  clean_parent: arg.flag('Before extracting, remove everything in the folder.'),
  enforce_toplevel: arg.flag('Fail unless everything in the archive lies in one top-level folder.', true),
  user: accountArg('The user that owns what is extracted.'),
  group: accountArg('The group that owns what is extracted.'),
  enforce_ownership_on: arg.string(
    "The path within the folder that gets the owner, in place of the archive's top-level paths.",
  ),
  trim_output: arg.value('List only this many extracted files; True means 100.'),
};

export type ExtractedArgs = ArgValues<typeof extractedArgs>;
