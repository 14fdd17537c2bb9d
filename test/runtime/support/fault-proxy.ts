// A TCP relay in front of a test's API server, which misbehaves on request.
import { once } from 'node:events';
import net from 'node:net';

export async function startFaultProxy(serverUrl: string) {
  const links = new Set<{ client: net.Socket; upstream: net.Socket; isStalled: boolean; losesAnswer: boolean }>();
  const state = { refusing: false, stallingNew: false, connections: 0, bytesFromServer: 0 };

  const server = net.createServer({ noDelay: true }, (client) => {
    state.connections++;
    if (state.refusing) return void client.resetAndDestroy();
    const upstream = net.connect({ port: Number(new URL(serverUrl).port), host: '127.0.0.1', noDelay: true });
    const link = { client, upstream, isStalled: state.stallingNew, losesAnswer: false };
    links.add(link);
    client.on('data', (bytes) => link.isStalled || upstream.write(bytes));
    upstream.on('data', (bytes) => {
      state.bytesFromServer += bytes.length;
      if (link.losesAnswer) client.resetAndDestroy();
      else if (!link.isStalled) client.write(bytes);
    });
    upstream.on('error', () => {}).on('close', () => link.isStalled || client.destroy());
    client.on('error', () => {});
    client.on('close', () => {
      links.delete(link);
      upstream.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const reset = () => links.forEach(({ client }) => client.resetAndDestroy());
  return {
    url: `https://127.0.0.1:${(server.address() as net.AddressInfo).port}`,
    state,
    get openConnections() {
      return links.size;
    },
    reset,
    /** The open connections stay open, and pass nothing from now on. */
    stall: () => links.forEach((link) => (link.isStalled = true)),
    /** The open connections deliver their next request, and are reset instead of delivering its answer. */
    loseAnswers: () => links.forEach((link) => (link.losesAnswer = true)),
    close() {
      reset();
      server.close();
    },
  };
}
