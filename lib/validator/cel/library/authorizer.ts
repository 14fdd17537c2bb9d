// The authorizer's methods are declared for a CRD's rules, though there is no authorizer to call them on.
// They compile on a `dyn` target, and fail when they run.
import { BOOL, namedType, STRING, type Type } from '../types.js';
import { scanCost } from './size.js';
import { NO_OVERLOAD } from '../values/values.js';
import { FIRST_VERSION } from '../../versions.js';
import { type Costs, method, type Overload, since } from './overload.js';

export const [AUTHORIZER, PATH, GROUP, RESOURCE, DECISION] = [
  'Authorizer',
  'PathCheck',
  'GroupCheck',
  'ResourceCheck',
  'Decision',
].map((name) => namedType('object', `kubernetes.authorization.${name}`)) as [Type, Type, Type, Type, Type];

const CHECKING: Costs = { estimate: () => ({ cost: 350_000 }), actual: () => 350_000 };
const SELECTING: Costs = { estimate: (_check, { max }) => ({ cost: 10 + scanCost(max) + 50 * Math.ceil(max / 2) }) };

function unreachable(name: string, parameters: Type[], result: Type, costs?: Costs): Overload {
  return method(name, parameters, result, () => NO_OVERLOAD, costs);
}

export const authorizer: Overload[] = [
  unreachable('path', [AUTHORIZER, STRING], PATH),
  unreachable('group', [AUTHORIZER, STRING], GROUP),
  unreachable('serviceAccount', [AUTHORIZER, STRING, STRING], AUTHORIZER),
  unreachable('resource', [GROUP, STRING], RESOURCE),
  ...['subresource', 'namespace', 'name'].map((name) => unreachable(name, [RESOURCE, STRING], RESOURCE)),
  ...[PATH, RESOURCE].map((target) => unreachable('check', [target, STRING], DECISION, CHECKING)),
  ...['allowed', 'errored'].map((name) => unreachable(name, [DECISION], BOOL)),
  ...['reason', 'error'].map((name) => unreachable(name, [DECISION], STRING)),
  ...since(
    FIRST_VERSION.authorizerSelectors,
    ['fieldSelector', 'labelSelector'].map((name) => unreachable(name, [RESOURCE, STRING], RESOURCE, SELECTING)),
  ),
];
