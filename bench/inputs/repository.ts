// A repository of applications, each a folder with one file for each of eight built-in kinds.

/** Every tenth application misspells a field deep in its Deployment. */
const isBroken = (index: number): boolean => index % 10 === 0;

export interface Repository {
  files: Record<string, string>;
  /** The names of the manifests that a server takes. Every manifest has a name of its own. */
  validNames: string[];
}

const container = (app: string, pullPolicyField: string): string => `- name: main
  image: example.com/${app}:1.2.3
  ${pullPolicyField}: IfNotPresent
  ports:
    - containerPort: 8080
  envFrom:
    - configMapRef:
        name: ${app}-configmap
  resources:
    requests:
      cpu: 100m
      memory: 128Mi
  readinessProbe:
    httpGet:
      path: /ready
      port: 8080`;

const indented = (text: string, depth: number): string => text.replace(/^/gm, ' '.repeat(depth));

/** By kind, the `apiVersion` and what follows the metadata. */
function manifestsOf(app: string, index: number): Record<string, [string, string]> {
  return {
    Deployment: [
      'apps/v1',
      `spec:
  replicas: ${1 + (index % 3)}
  selector:
    matchLabels:
      app: ${app}
  template:
    metadata:
      labels:
        app: ${app}
    spec:
      containers:
${indented(container(app, isBroken(index) ? 'pullPolicy' : 'imagePullPolicy'), 8)}`,
    ],
    CronJob: [
      'batch/v1',
      `spec:
  schedule: '${index % 60} 3 * * *'
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
${indented(container(app, 'imagePullPolicy'), 12)}`,
    ],
    Service: ['v1', `spec:\n  selector:\n    app: ${app}\n  ports:\n    - port: 80\n      targetPort: 8080`],
    ConfigMap: ['v1', `data:\n  LOG_LEVEL: info\n  SHARD: '${index}'`],
    ServiceAccount: ['v1', 'automountServiceAccountToken: false'],
    Role: [
      'rbac.authorization.k8s.io/v1',
      `rules:\n  - apiGroups: ['']\n    resources: [pods]\n    verbs: [get, list]`,
    ],
    Ingress: [
      'networking.k8s.io/v1',
      `spec:
  rules:
    - host: ${app}.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: ${app}-service
                port:
                  number: 80`,
    ],
    HorizontalPodAutoscaler: [
      'autoscaling/v2',
      `spec:\n  maxReplicas: 5\n  scaleTargetRef:\n    apiVersion: apps/v1\n    kind: Deployment\n    name: ${app}-deployment`,
    ],
  };
}

export function repositoryOf(applications: number): Repository {
  const repository: Repository = { files: {}, validNames: [] };
  for (let index = 0; index < applications; index++) {
    const app = `app-${index}`;
    for (const [kind, [apiVersion, body]] of Object.entries(manifestsOf(app, index))) {
      const name = `${app}-${kind.toLowerCase()}`;
      const head = `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: ${name}\n  namespace: default`;
      repository.files[`apps/${app}/${kind.toLowerCase()}.yaml`] = `${head}\n${body}\n`;
      if (kind !== 'Deployment' || !isBroken(index)) repository.validNames.push(name);
    }
  }
  return repository;
}
