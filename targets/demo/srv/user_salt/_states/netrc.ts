import { arg, change, defineState, failed, unchanged } from 'qctl';

export const login = defineState({
  summary: "Keep one server's login in an account's ~/.netrc, and leave its other lines alone.",
  args: {
    login: arg.string('The name to log in with.').required(),
    password: arg.string('Its password.').required(),
    user: arg.string('The account whose file it is.').default('user'),
  },
  async plan({ name: server, login, password, user }, { host }) {
    const account = await host.user(user);
    if (!account) return failed(`There is no account ${user}`);
    const path = `${account.home}/.netrc`;
    const lines = (await host.stat(path)) ? (await host.read(path)).toString().trimEnd().split('\n') : [];
    const wanted = `machine ${server} login ${login} password ${password}`;
    if (lines.includes(wanted)) return unchanged(`${path} already has the login for ${server}`);

    const others = lines.filter((line) => !line.startsWith(`machine ${server} `));
    const text = Buffer.from([...others, wanted, ''].join('\n'));
    return change({ new: wanted }, () => host.write(path, text, { mode: 0o600, uid: account.uid, gid: account.gid }));
  },
});
