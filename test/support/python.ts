import { execFileSync } from 'node:child_process';

/** What `answer(*case)`, which `program` defines, returns for each case in python3; null where it raises. */
export function askPython(program, cases) {
  const main = `
import json, sys
def tried(case):
    try: return answer(*case)
    except Exception: return None
json.dump([tried(case) for case in json.load(sys.stdin)], sys.stdout)`;
  const options = { input: JSON.stringify(cases), maxBuffer: 1 << 28 };
  return JSON.parse(execFileSync('python3', ['-I', '-W', 'ignore', '-c', program + main], options));
}
