// Reads the argument of one `defineController` call.
import type TypeScript from 'typescript';
import type { DeclaredController, DeclaredResource } from '../../model/controller.js';
import { Unreadable, type Constants, type Properties } from './constants.js';

const DESCRIPTOR = 'the descriptor of a kind';

export type Declaration = Omit<DeclaredController, 'recordsEvents' | 'exported'>;

/** Passes each part that cannot be read to `report`, and then gives undefined. */
export function readDeclaration(
  call: TypeScript.CallExpression,
  constants: Constants,
  report: (fault: Unreadable) => void,
): Declaration | undefined {
  let isWhole = true;
  const attempt = <T>(read: () => T): T | undefined => {
    try {
      return read();
    } catch (thrown) {
      if (!(thrown instanceof Unreadable)) throw thrown;
      report(thrown);
      isWhole = false;
      return undefined;
    }
  };
  const resource = (node: TypeScript.Node): DeclaredResource => readResource(node, constants);
  const watched = (node: TypeScript.Node): DeclaredResource =>
    resource(required(constants.properties(node), 'resource', node));
  const owned = (node: TypeScript.Node): DeclaredResource =>
    resource(constants.properties(node, DESCRIPTOR).get('resource') ?? node);
  const used = (node: TypeScript.Node): Declaration['uses'][number] => {
    const use = constants.properties(node);
    const subresource = use.get('subresource');
    return {
      resource: watched(node),
      subresource: subresource && constants.text(subresource),
      verbs: constants.list(required(use, 'verbs', node)).map((verb) => constants.text(verb)),
    };
  };

  const argument = call.arguments[0] ?? call;
  const declared = attempt(() => constants.properties(argument));
  if (!declared) return undefined;
  const each = <T>(key: string, read: (node: TypeScript.Node) => T): T[] => {
    const list = declared.get(key);
    const items = list && attempt(() => constants.list(list));
    return (items ?? []).flatMap((item) => attempt(() => read(item)) ?? []);
  };

  const reconciled = attempt(() => resource(required(declared, 'for', argument)));
  const others = { owns: each('owns', owned), watches: each('watches', watched), uses: each('uses', used) };
  return reconciled && isWhole ? { for: reconciled, ...others, hasFinalizer: declared.has('finalizer') } : undefined;
}

export function readResource(node: TypeScript.Node, constants: Constants): DeclaredResource {
  const descriptor = constants.properties(node, DESCRIPTOR);
  const text = (key: string): string => constants.text(required(descriptor, key, node));
  const subresources = constants.list(required(descriptor, 'subresources', node));
  return {
    group: text('group'),
    plural: text('plural'),
    scope: text('scope') === 'Cluster' ? 'Cluster' : 'Namespaced',
    hasStatus: subresources.some((item) => constants.text(item) === 'status'),
  };
}

function required(properties: Properties, key: string, owner: TypeScript.Node): TypeScript.Node {
  const value = properties.get(key);
  if (value) return value;
  throw new Unreadable(owner, `an object with \`${key}\``);
}
