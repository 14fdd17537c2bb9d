// Finding credentials. Nothing here opens a socket.
import path from 'node:path';
import * as assert from 'uvu/assert';
import { findAccess } from '../../lib/runtime/client/config/find-access.js';
import { proxyFor } from '../../lib/runtime/client/config/proxy.js';
import { ConfigError, connect } from '../../lib/runtime/index.js';
import { temporaryFolder } from '../support/project.js';
import { suite } from '../support/suite.js';
import { failureOf } from './support/harness.js';

const test = suite('credentials');

const configWith = (user = '{token: abc}', cluster = '{server: "https://127.0.0.1:1/prefix/"}') => `# A comment
current-context: dev
contexts: [{name: dev, context: {cluster: c, user: u, namespace: shop}}]
clusters: [{name: c, cluster: ${cluster}}]
users:
- name: u
  user: ${user}
`;
const fileWith = (content: string | Buffer) => path.join(temporaryFolder({ config: content }), 'config');

test('of merged files the first wins, and each resolves its own paths', async () => {
  const folder = temporaryFolder({
    'a/config':
      'clusters: null\nusers: [{name: u, user: {tokenFile: token, token: 0123, exec: {command: aws, env: null}}}]',
    'b/config': configWith(
      '{username: loser}',
      '{server: "https://b", certificate-authority: ../ca, insecure-skip-tls-verify: no}',
    ),
    'c/config': 'current-context: other\ncontexts: [{name: other, context: {cluster: c, user: u}}]',
    empty: '',
  });
  const files = ['missing', 'empty', 'a/config', 'b/config', 'c/config'].map((file) => path.join(folder, file));
  const env = { KUBECONFIG: ['', ...files].join(path.delimiter) };
  const { cluster, user, namespace } = await findAccess({}, env);
  assert.equal(cluster, {
    server: 'https://b',
    'certificate-authority': path.join(folder, 'ca'),
    'insecure-skip-tls-verify': false,
  });
  assert.equal(user, { tokenFile: path.join(folder, 'a/token'), token: '0123', exec: { command: 'aws' } });
  assert.equal([namespace, (await findAccess({ context: 'other' }, env)).namespace], ['shop', 'default']);
});

test('a token stands in for a token file that cannot be read', async () => {
  const { namespace } = await connect({ kubeconfig: fileWith(configWith('{tokenFile: gone, token: abc}')), env: {} });
  assert.is(namespace, 'shop');
});

test('a file reads the same however it was saved', async () => {
  const marked = `\uFEFF${configWith().replaceAll('\n', '\r\n')}`;
  const utf16 = () => Buffer.from(marked, 'utf16le');
  for (const content of [marked, utf16(), utf16().swap16(), `---\n${configWith()}---\n`]) {
    const { server, namespace } = await connect({ env: { HOME: temporaryFolder({ '.kube/config': content }) } });
    assert.equal([server, namespace], ['https://127.0.0.1:1/prefix', 'shop']);
  }
});

test('JSON reads the same without the YAML parser as with it', async () => {
  const json = JSON.stringify({
    'current-context': 1,
    contexts: [{ name: 1, context: { cluster: 'c', user: 'u', namespace: null } }],
    clusters: [{ name: 'c', cluster: { server: 'https://a', 'insecure-skip-tls-verify': true } }],
    users: [{ name: 'u', user: { token: 123, exec: { args: [1, false, 'é\n'], provideClusterInfo: false } } }],
  });
  const read = async (text) => ({ ...(await findAccess({ kubeconfig: fileWith(text) }, {})), origin: '' });
  assert.equal(await read(json), await read(`# Not JSON\n${json}`));
});

test('with no credentials it says so, and never falls back from a source that was named', async () => {
  const HOME = temporaryFolder();
  const inPod = { HOME, KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: '1' };
  const guessed = {
    currentContext: 'loaded-context',
    contexts: [{ name: 'loaded-context', cluster: 'cluster', user: 'user' }],
    clusters: [{ name: 'cluster', server: 'http://localhost:8080' }],
    users: [],
  };
  for (const [options, message] of [
    [{ env: { HOME } }, /KUBECONFIG is not set/],
    [{ env: { ...inPod, KUBECONFIG: path.join(HOME, 'typo') } }, /typo, which names no existing file/],
    [{ env: { ...inPod, KUBECONFIG: fileWith('') } }, /has no contexts/],
    [{ env: inPod, serviceAccountFolder: HOME }, /automountServiceAccountToken/],
    [{ kubeconfig: guessed }, /only guessed an address/],
    [{ kubeconfig: fileWith(configWith('{}')) }, /has no token, client certificate or exec plugin/],
    [{ kubeconfig: fileWith(configWith('{auth-provider: {name: gcp}}')) }, /"gcp", which is not supported/],
  ] as const) {
    const error = await failureOf(connect(options));
    assert.match(error.message, /^No credentials: /);
    assert.match(error.message, message);
  }
});

test('a broken kubeconfig or plugin gives the place and the cause, and quotes no credential', async () => {
  const plugin = (script: string, extra = {}) => {
    const exec = { apiVersion: 'client.authentication.k8s.io/v1', command: process.execPath, args: ['-e', script] };
    return configWith(JSON.stringify({ exec: { ...exec, ...extra } }));
  };
  for (const [content, message] of [
    [configWith('{token: "hunter2}'), /config:\d+:\d+: the kubeconfig is not valid YAML/],
    ['- hunter2', /must be a YAML mapping/],
    ['users: hunter2', /"users" must be a list/],
    [configWith('{token: [hunter2]}'), /"token" of user "u" must be text/],
    [configWith('{token: "hunter2\\nx"}'), /characters that HTTP cannot carry/],
    [configWith('{tokenFile: gone}'), /Cannot read the token file .*gone/],
    [configWith('{client-certificate-data: aHVudGVy}'), /without its key/],
    [configWith().replace('current-context: dev', ''), /no current context. Choose one of: dev/],
    [configWith().replace('cluster: c,', 'cluster: typo,'), /no cluster named "typo". It has: c/],
    [configWith(undefined, '{}'), /has no server address/],
    [configWith(undefined, '{server: "ftp://a"}'), /not an http or https URL/],
    [configWith(undefined, '{server: "https://a", certificate-authority-data: aaaa}'), /not in PEM format/],
    [configWith(undefined, '{server: "https://a", proxy-url: "ftp://me:hunter2@b"}'), /http, https or socks5/],
    [plugin('', { command: 'no-such-plugin', installHint: 'Install it.' }), /was not found. Install it./],
    [plugin('', { apiVersion: 'v9' }), /needs an apiVersion/],
    [plugin('process.exit(3)'), /exit code 3/],
    [plugin('console.log("hunter2")'), /did not print an ExecCredential/],
    [plugin('console.log("x".repeat(2e6))'), /printed more than 1048576 bytes/],
  ] as const) {
    const error = await failureOf(connect({ kubeconfig: fileWith(content), env: {} }));
    assert.instance(error, ConfigError);
    assert.match(error.message, message);
    assert.not.match(error.message, 'hunter2');
  }
});

test('NO_PROXY covers names, subdomains, ports and subnets, and loopback is never proxied', () => {
  for (const [server, NO_PROXY, isProxied] of [
    ['api.example.com', '', true],
    ['api.example.com', '*', false],
    ['api.example.com', 'other, Example.com', false],
    ['badexample.com', 'example.com', true],
    ['example.com', '.example.com', true],
    ['api.example.com', '*.example.com', false],
    ['example.com', 'example.com:443', false],
    ['example.com:6443', 'example.com:443', true],
    ['192.0.2.1', '192.0.2.0/24', false],
    ['192.0.2.1', '198.51.100.0/24,192.0.2.0/99,2.1', true],
    ['[2001:db8::1]:6443', '[2001:db8::1]:6443', false],
    ['[2001:db8::1]', '2001:db8::/32', false],
    ['localhost', '', false],
    ['127.0.0.5', '', false],
    ['[::1]', '', false],
  ] as const) {
    const proxy = proxyFor(new URL(`https://${server}`), undefined, { https_proxy: 'proxy:3128', NO_PROXY });
    assert.is(proxy?.href, isProxied ? 'http://proxy:3128/' : undefined, `${server} with ${NO_PROXY}`);
  }
});

test.run();
