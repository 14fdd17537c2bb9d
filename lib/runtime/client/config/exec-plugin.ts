// Runs a kubeconfig's credential plugin.
// Node's own spawn neither finds nor runs a .cmd or .bat file on Windows.
import spawn from 'cross-spawn';
import { ConfigError } from '../errors.js';
import { certificateAuthority, type ClusterEntry, type Environment, type ExecEntry } from './access.js';

export interface PluginAnswer {
  token?: string;
  clientCertificateData?: string;
  clientKeyData?: string;
  expirationTimestamp?: string;
}

const API_VERSIONS = ['client.authentication.k8s.io/v1', 'client.authentication.k8s.io/v1beta1'];
/** Long enough for a person to log in with a browser. */
const PLUGIN_TIMEOUT_MS = 5 * 60_000;
const MAX_PLUGIN_OUTPUT_BYTES = 1 << 20;

export async function runExecPlugin(
  exec: ExecEntry,
  cluster: ClusterEntry,
  env: Environment,
  signal: AbortSignal,
): Promise<PluginAnswer> {
  const { command, apiVersion = '' } = exec;
  const failure = (problem: string): Error => new ConfigError(`The credential plugin "${command ?? ''}" ${problem}`);
  if (!command) throw failure('has no command.');
  if (!API_VERSIONS.includes(apiVersion)) throw failure(`needs an apiVersion of ${API_VERSIONS.join(' or ')}.`);
  const interactive = exec.interactiveMode !== 'Never' && process.stdin.isTTY === true;
  if (exec.interactiveMode === 'Always' && !interactive) throw failure('needs a terminal, and there is none.');

  const spec = { interactive, cluster: exec.provideClusterInfo ? describeCluster(cluster) : undefined };
  const child = spawn(command, exec.args ?? [], {
    env: {
      ...env,
      ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value ?? ''])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: 'ExecCredential', spec }),
    },
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
    signal,
    killSignal: 'SIGKILL',
  });
  let timer: NodeJS.Timeout | undefined;
  const output = await new Promise<string>((resolve, reject) => {
    const giveUp = (problem: string): void => {
      reject(failure(problem));
      child.kill('SIGKILL');
      child.stdout!.destroy();
    };
    timer = setTimeout(giveUp, PLUGIN_TIMEOUT_MS, `did not finish in ${PLUGIN_TIMEOUT_MS / 1000} seconds.`);
    let text = '';
    child.stdout!.setEncoding('utf8').on('data', (chunk: string) => {
      text += chunk;
      if (text.length > MAX_PLUGIN_OUTPUT_BYTES) giveUp(`printed more than ${MAX_PLUGIN_OUTPUT_BYTES} bytes.`);
    });
    child.on('error', ({ code, message }: NodeJS.ErrnoException) => {
      giveUp(code === 'ENOENT' ? `was not found. ${exec.installHint ?? ''}`.trim() : `could not be run: ${message}`);
    });
    child.on('close', (code, killedBy) => {
      if (code === 0) resolve(text);
      else reject(failure(code === null ? `was ended by ${killedBy}.` : `failed with exit code ${code}.`));
    });
  }).finally(() => clearTimeout(timer));

  // No message quotes the output, which may hold a credential.
  const answer = await parseAnswer(output);
  if (answer?.apiVersion !== apiVersion) throw failure(`did not print an ExecCredential of ${apiVersion}.`);
  const { status = {} } = answer;
  if (status?.token || (status?.clientCertificateData && status.clientKeyData)) return status;
  throw failure('gave neither a token nor a certificate with its key.');
}

/** JSON or YAML. Scalars stay text, so that a token of digits survives. */
async function parseAnswer(output: string): Promise<{ apiVersion?: string; status?: PluginAnswer | null } | undefined> {
  const { parse } = await import('yaml');
  try {
    return parse(output, { schema: 'failsafe', customTags: ['null'], uniqueKeys: false, logLevel: 'error' });
  } catch {
    return undefined;
  }
}

function describeCluster(cluster: ClusterEntry): object {
  const authority = certificateAuthority(cluster);
  return {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'],
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'],
    'certificate-authority-data': authority && Buffer.from(authority).toString('base64'),
    'proxy-url': cluster['proxy-url'],
    config: cluster.extensions?.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension,
  };
}
