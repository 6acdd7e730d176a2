/** Where dom0's own things are found. Only a sandbox moves them, and it says so in the environment. */
export interface Site {
  readonly qubesdSocket: string;
  readonly qrexecClient: string;
  /** Set where dom0 is a plain folder: the folder that stands for `/`. */
  readonly folderRoot: string | undefined;
  /** Where a path of dom0's, such as `/srv/salt` or `/var/log/qubes`, really is. */
  path(dom0Path: string): string;
}
