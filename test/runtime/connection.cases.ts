// Ways to reach and log in to a real server. They share the control plane of client.test.ts.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import tls from 'node:tls';
import { inspect } from 'node:util';
import * as assert from 'uvu/assert';
import { connect } from '../../lib/runtime/index.js';
import { createCertificate } from '../../lib/testing/index.js';
import { temporaryFolder, writeFiles } from '../support/project.js';
import { failureOf } from './support/harness.js';

const SelfSubjectReview: any = {
  group: 'authentication.k8s.io',
  version: 'v1',
  kind: 'SelfSubjectReview',
  plural: 'selfsubjectreviews',
  scope: 'Cluster',
  subresources: [],
};
const EXEC_VERSION = 'client.authentication.k8s.io/v1';
const base64 = (text: string) => Buffer.from(text).toString('base64');

let clientCertificate: { cert: string; key: string };

export async function connectionServerArgs() {
  const { generate } = await import('selfsigned');
  const pems = await generate([{ name: 'commonName', value: 'carol' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    notBeforeDate: new Date(Date.now() - 60_000),
    extensions: [{ name: 'extKeyUsage', clientAuth: true }],
  });
  clientCertificate = { cert: pems.cert, key: pems.private };
  return [`--client-ca-file=${path.join(temporaryFolder({ 'ca.crt': pems.cert }), 'ca.crt')}`];
}

const userOf = async (connection) => (await connection.client(SelfSubjectReview).create({})).status.userInfo;

async function userThrough(options) {
  const connection = await connect({ env: {}, ...options });
  return userOf(connection).finally(() => connection.close());
}

function kubeconfigFor(plane, { cluster = {}, user = { token: plane.token } as object, files = {} }) {
  const config = {
    'current-context': 'c',
    contexts: [{ name: 'c', context: { cluster: 'c', user: 'u' } }],
    clusters: [{ name: 'c', cluster: { server: plane.url, 'certificate-authority': plane.caFile, ...cluster } }],
    users: [{ name: 'u', user }],
  };
  return path.join(temporaryFolder({ config: JSON.stringify(config), ...files }), 'config');
}

/** Relays to the test's API server, whatever name is asked for. */
async function startTunnel(scene, protocol: 'http' | 'socks5') {
  const asked: string[] = [];
  const relay = (client) => {
    const upstream = net.connect(Number(new URL(scene.plane.url).port), '127.0.0.1');
    for (const socket of [client, upstream]) socket.on('error', () => {});
    client.pipe(upstream).pipe(client);
  };
  const onConnect = ({ url, headers }, client) => {
    asked.push(`${url} ${headers['proxy-authorization']}`);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    relay(client);
  };
  const onSocks = async (client) => {
    await once(client, 'data');
    client.write(Buffer.from([5, 0]));
    const [request] = await once(client, 'data');
    asked.push(request.subarray(5, -2).toString());
    client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    relay(client);
  };
  const server = protocol === 'http' ? http.createServer().on('connect', onConnect) : net.createServer(onSocks);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  scene.atEnd(() => server.close());
  return { asked, address: `127.0.0.1:${(server.address() as net.AddressInfo).port}` };
}

/** A root, an intermediate, and a serving certificate for 127.0.0.1 and two other addresses. */
async function certificateChain() {
  const { generate } = await import('selfsigned');
  const issue = (value, extensions, issuer?) =>
    generate([{ name: 'commonName', value }], {
      keyType: 'ec',
      algorithm: 'sha256',
      notBeforeDate: new Date(Date.now() - 60_000),
      extensions,
      ca: issuer && { key: issuer.private, cert: issuer.cert },
    });
  const authority = [{ name: 'basicConstraints', cA: true, critical: true }];
  const root = await issue('root', authority);
  const intermediate = await issue('intermediate', authority, root);
  const altNames = ['127.0.0.1', '127.0.0.9', '::1'].map((ip) => ({ type: 7, ip }));
  const leaf = await issue('leaf', [{ name: 'subjectAltName', altNames }], intermediate);
  return { root: root.cert, intermediate: intermediate.cert, leaf: leaf.cert, key: leaf.private };
}

async function urlOf(scene, server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  scene.atEnd(() => server.close());
  return `https://127.0.0.1:${server.address().port}`;
}

/** Ends TLS with a certificate of its own in front of the API server, as a hosted cluster's balancer does. */
function frontOf(plane, certificate) {
  return tls.createServer(certificate, (client) => {
    const upstream = tls.connect({ host: '127.0.0.1', port: Number(new URL(plane.url).port), ca: plane.ca });
    for (const socket of [client, upstream]) socket.on('error', () => {});
    client.pipe(upstream).pipe(client);
  });
}

export function connectionCases(test) {
  test('trusts what kubectl trusts, and no more', async ({ plane, scene }) => {
    const { root, intermediate, leaf, key } = await certificateChain();
    const front = frontOf(plane, { cert: `${leaf}\n${intermediate}`, key });
    const names: unknown[] = [];
    front.on('secureConnection', ({ servername }: any) => names.push(servername));
    const server = await urlOf(scene, front);
    const through = (authority, fields = {}, env = {}) => {
      const trust = { 'certificate-authority': '', 'certificate-authority-data': base64(authority) };
      return userThrough({ env, kubeconfig: kubeconfigFor(plane, { cluster: { server, ...trust, ...fields } }) });
    };
    const folder = temporaryFolder({ 'root.pem': root });
    const inFile = { SSL_CERT_FILE: path.join(folder, 'root.pem') };
    for (const [authority, fields, env] of [
      [intermediate],
      [leaf],
      [root, { 'tls-server-name': '127.0.0.9' }],
      [root, { 'tls-server-name': '::1' }],
      ['', {}, inFile],
      ['', {}, { SSL_CERT_DIR: folder }],
    ]) {
      assert.is((await through(authority, fields, env)).username, 'admin');
    }
    assert.equal(names.filter(Boolean), []);
    assert.match((await failureOf(through(plane.ca, {}, inFile))).message, /certificate/);
    assert.match((await failureOf(through((await certificateChain()).leaf))).message, /certificate/);
    assert.is(
      (await failureOf(through(root, { 'tls-server-name': '127.0.0.8' }))).code,
      'ERR_TLS_CERT_ALTNAME_INVALID',
    );
  });

  test('takes up a rotated authority, for all calls under way', async ({ plane, scene }) => {
    const [before, after] = [await createCertificate(), await createCertificate()];
    const front = frontOf(plane, before);
    const cluster = { server: await urlOf(scene, front), 'certificate-authority': 'ca' };
    const kubeconfig = kubeconfigFor(plane, { cluster, files: { ca: before.cert } });
    const connection = await connect({ kubeconfig, env: {} });
    scene.atEnd(() => connection.close());
    await userOf(connection);
    front.setSecureContext(after);
    writeFiles(path.dirname(kubeconfig), { ca: after.cert });
    const users = await Promise.all([1, 2, 3].map(() => userOf(connection)));
    assert.equal(
      users.map(({ username }) => username),
      ['admin', 'admin', 'admin'],
    );
  });

  test('follows a 307 to another port, but not out of TLS', async ({ plane, scene }) => {
    const certificate = await createCertificate();
    let target = plane.url;
    const redirector = https.createServer(certificate, ({ url }, response) =>
      response.writeHead(307, { location: target + url }).end(),
    );
    const trust = { 'certificate-authority-data': base64(`${certificate.cert}\n${plane.ca}`) };
    const kubeconfig = kubeconfigFor(plane, { cluster: { server: await urlOf(scene, redirector), ...trust } });
    assert.is((await userThrough({ kubeconfig })).username, 'admin');
    target = plane.url.replace('https:', 'http:');
    assert.is((await failureOf(userThrough({ kubeconfig }))).statusCode, 307);
  });

  test('takes a token from a plugin that prints YAML', async ({ plane }) => {
    const yaml = `\uFEFFapiVersion: ${EXEC_VERSION}\r\nkind: ExecCredential\r\nstatus:\r\n  token: ${plane.token} # new\r\n`;
    const exec = { apiVersion: EXEC_VERSION, command: process.execPath, args: ['-p', JSON.stringify(yaml)] };
    assert.is((await userThrough({ kubeconfig: kubeconfigFor(plane, { user: { exec } }) })).username, 'admin');
  });

  test('verifies the server, unless told not to', async ({ plane }) => {
    const through = (cluster) => userThrough({ kubeconfig: kubeconfigFor(plane, { cluster }) });
    const stranger = base64((await createCertificate()).cert);
    for (const cluster of [{ 'certificate-authority-data': stranger }, { 'certificate-authority': '' }]) {
      const error = await failureOf(through(cluster));
      assert.match(error.message, /certificate/);
      assert.is(error.mayHaveHappened, false);
    }
    assert.is((await failureOf(through({ 'tls-server-name': 'other.invalid' }))).code, 'ERR_TLS_CERT_ALTNAME_INVALID');
    assert.is((await through({ 'tls-server-name': 'kubernetes.default' })).username, 'admin');
    assert.is((await through({ 'certificate-authority': '', 'insecure-skip-tls-verify': true })).username, 'admin');
  });

  test('logs in with a client certificate, inline or in files', async ({ plane }) => {
    const { cert, key } = clientCertificate;
    for (const user of [
      { 'client-certificate-data': base64(cert), 'client-key-data': base64(key) },
      { 'client-certificate': 'pki/cert', 'client-key': './pki/key' },
    ]) {
      const kubeconfig = kubeconfigFor(plane, { user, files: { 'pki/cert': cert, 'pki/key': key } });
      assert.is((await userThrough({ kubeconfig })).username, 'carol');
    }
  });

  test('impersonates, and reports a wrong token without showing it', async ({ plane }) => {
    const user = { token: plane.token, as: 'bob', 'as-groups': ['a', 'b'], 'as-user-extra': { 'x.io/y': ['z'] } };
    assert.equal(await userThrough({ kubeconfig: kubeconfigFor(plane, { user }) }), {
      username: 'bob',
      groups: ['a', 'b', 'system:authenticated'],
      extra: { 'x.io/y': ['z'] },
    });
    const connection = await connect({ kubeconfig: kubeconfigFor(plane, { user: { token: 'hunter2' } }) });
    const error = await failureOf(userOf(connection));
    assert.is(error.reason, 'Unauthorized');
    assert.not.match(inspect([error, connection, connection.client(SelfSubjectReview)], { depth: 20 }), 'hunter2');
  });

  test('runs an exec plugin once, and again when its answer is refused or has expired', async ({ plane }) => {
    const script = `#!${process.execPath}
      const fs = require('fs');
      fs.appendFileSync(__dirname + '/runs', process.env.KUBERNETES_EXEC_INFO + '\\n');
      const status = JSON.parse(process.env.ANSWERS)[fs.readFileSync(__dirname + '/runs', 'utf8').split('\\n').length - 2];
      console.log(JSON.stringify({ apiVersion: process.argv[2], kind: 'ExecCredential', status }));`;
    const answers = [
      { token: 'revoked' },
      { token: plane.token, expirationTimestamp: '2001-01-01T00:00:00Z' },
      { clientCertificateData: clientCertificate.cert, clientKeyData: clientCertificate.key },
    ];
    const env = [{ name: 'ANSWERS', value: JSON.stringify(answers) }];
    const exec = {
      apiVersion: EXEC_VERSION,
      command: './plugin.cjs',
      args: [EXEC_VERSION],
      env,
      provideClusterInfo: true,
    };
    const kubeconfig = kubeconfigFor(plane, { user: { exec }, files: { 'plugin.cjs': script } });
    fs.chmodSync(path.join(kubeconfig, '../plugin.cjs'), 0o755);

    const connection = await connect({ kubeconfig, env: {} });
    assert.is((await userOf(connection)).username, 'admin');
    const users = await Promise.all([userOf(connection), userOf(connection)]);
    users.push(await userOf(connection));
    assert.equal(
      users.map(({ username }) => username),
      ['carol', 'carol', 'carol'],
    );
    const runs = fs.readFileSync(path.join(kubeconfig, '../runs'), 'utf8').trim().split('\n');
    assert.is(runs.length, 3);
    assert.is(JSON.parse(runs[0]).spec.cluster.server, plane.url);
  });

  test("uses a Pod's service account, and reads its token again when refused", async ({ plane }) => {
    const folder = temporaryFolder({ token: 'old', 'ca.crt': plane.ca, namespace: 'shop\n' });
    const env = {
      HOME: folder,
      KUBERNETES_SERVICE_HOST: '127.0.0.1',
      KUBERNETES_SERVICE_PORT: new URL(plane.url).port,
    };
    const connection = await connect({ env, serviceAccountFolder: folder });
    assert.is(connection.namespace, 'shop');
    writeFiles(folder, { token: `${plane.token}\n` });
    assert.is((await userOf(connection)).username, 'admin');
  });

  test("takes client-node's KubeConfig object", async ({ plane }) => {
    const kubeconfig = (user) => ({
      currentContext: 'c',
      contexts: [{ name: 'c', cluster: 'c', user: 'u' }],
      clusters: [{ name: 'c', server: plane.url, caData: base64(plane.ca), skipTLSVerify: false }],
      users: [{ name: 'u', ...user }],
    });
    const tokenFile = path.join(temporaryFolder({ token: plane.token }), 'token');
    const inPod = { authProvider: { name: 'tokenFile', config: { tokenFile } } };
    const withCertificate = { certData: base64(clientCertificate.cert), keyData: base64(clientCertificate.key) };
    assert.is((await userThrough({ kubeconfig: kubeconfig({ token: plane.token }) })).username, 'admin');
    assert.is((await userThrough({ kubeconfig: kubeconfig(inPod) })).username, 'admin');
    assert.is((await userThrough({ kubeconfig: kubeconfig(withCertificate) })).username, 'carol');
  });

  test('goes through an HTTP or SOCKS proxy, on one tunnel, and still verifies the server', async ({
    plane,
    scene,
  }) => {
    const tunnel = await startTunnel(scene, 'http');
    const cluster = { server: 'https://api.invalid:6443', 'tls-server-name': 'kubernetes' };
    const env = { HTTPS_PROXY: `http://me:pw@${tunnel.address}` };
    const connection = await connect({ kubeconfig: kubeconfigFor(plane, { cluster }), env });
    for (let i = 0; i < 3; i++) assert.is((await userOf(connection)).username, 'admin');
    connection.close();
    assert.equal(tunnel.asked, [`api.invalid:6443 Basic ${base64('me:pw')}`]);
    const misnamed = kubeconfigFor(plane, { cluster: { server: cluster.server } });
    assert.match((await failureOf(userThrough({ kubeconfig: misnamed, env }))).message, /altnames/);

    const socks = await startTunnel(scene, 'socks5');
    const kubeconfig = kubeconfigFor(plane, { cluster: { ...cluster, 'proxy-url': `socks5://${socks.address}` } });
    assert.is((await userThrough({ kubeconfig, env })).username, 'admin');
    assert.equal(socks.asked, ['api.invalid']);

    // By address, the certificate must name that address, and not merely localhost.
    const byAddress = (server) => kubeconfigFor(plane, { cluster: { server, 'proxy-url': tunnel.address } });
    assert.is((await userThrough({ kubeconfig: byAddress(plane.url) })).username, 'admin');
    assert.match((await failureOf(userThrough({ kubeconfig: byAddress('https://127.0.0.9:1') }))).message, /altnames/);
  });
}
