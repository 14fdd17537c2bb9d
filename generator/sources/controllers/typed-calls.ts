// The runtime's functions that need a permission of their own.
import type { DeclaredController } from '../../model/controller.js';

type Use = DeclaredController['uses'][number];

function use(plural: string, subresource: string, ...verbs: string[]): Use {
  return { resource: { group: '', plural, scope: 'Namespaced', hasStatus: false }, subresource, verbs };
}

export const TYPED_CALLS: ReadonlyMap<string, Use> = new Map([
  ['podLogs', use('pods', 'log', 'get')],
  ['followPodLogs', use('pods', 'log', 'get')],
  // A WebSocket opens with a GET, and newer servers ask for `create` as well.
  ['execInPod', use('pods', 'exec', 'get', 'create')],
  ['evictPod', use('pods', 'eviction', 'create')],
  ['serviceAccountToken', use('serviceaccounts', 'token', 'create')],
]);
