// JavaScript's patterns and ajv's unions can take exponential time, and only `vm` can interrupt them.
import vm from 'node:vm';
import { LimitExceeded } from '../../core/limit.js';

let sandbox: { context: vm.Context; script: vm.Script } | undefined;

export function withinTime<T>(milliseconds: number, work: () => T): T {
  const { context, script } = (sandbox ??= { context: vm.createContext(), script: new vm.Script('work()') });
  context.work = work;
  try {
    return script.runInContext(context, { timeout: milliseconds }) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new LimitExceeded(`checking a value took longer than the limit of ${milliseconds} ms`);
  } finally {
    context.work = undefined;
  }
}
