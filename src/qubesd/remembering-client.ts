import { AdminClient, EMPTY_REPLY, isQubesdError, UNREACHABLE } from './client.ts';
import { linesOf } from './qubes.ts';

/** For reading many qubes at one moment, as a plan does. Each question goes to qubesd once. */
export class RememberingClient extends AdminClient {
  readonly #answers = new Map<string, Promise<string>>();
  #lines: Promise<Map<string, string>> | undefined;

  constructor(private readonly real: AdminClient) {
    super(real.socketPath);
  }

  override async call(method: string, dest = 'dom0', arg = ''): Promise<string> {
    const line = method === 'admin.vm.List' && dest !== 'dom0' && (await (this.#lines ??= this.#list())).get(dest);
    if (line) return line;
    const key = [method, dest, arg].join(' ');
    const answer = this.#answers.get(key) ?? this.real.call(method, dest, arg);
    this.#answers.set(key, answer);
    answer.catch((error: unknown) => isQubesdError(error, EMPTY_REPLY, UNREACHABLE) && this.#answers.delete(key));
    return answer;
  }

  async #list(): Promise<Map<string, string>> {
    return new Map(linesOf(await this.call('admin.vm.List')).map((line) => [line.split(' ')[0]!, line]));
  }
}
