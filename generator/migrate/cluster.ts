import { connect, type ConnectOptions } from '../../lib/runtime/client/connect.js';
import { ApiError, ConfigError, ConnectionError } from '../../lib/runtime/client/errors.js';
import type { Connection } from '../../lib/runtime/client/types.js';
import { error, UsageError } from '../model/diagnostic.js';

/** Runs `work` on a connection. `doing` completes "cannot ..." in the message of a failure. */
export async function inCluster<T>(
  address: ConnectOptions,
  doing: string,
  work: (connection: Connection) => Promise<T>,
): Promise<T> {
  let connection: Connection | undefined;
  try {
    connection = await connect(address);
    return await work(connection);
  } catch (thrown) {
    if (![ApiError, ConnectionError, ConfigError].some((type) => thrown instanceof type)) throw thrown;
    throw new UsageError(error('cannot-migrate', undefined, `cannot ${doing}: ${(thrown as Error).message}`));
  } finally {
    connection?.close();
  }
}
