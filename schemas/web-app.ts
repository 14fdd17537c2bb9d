import type { Condition, Integer } from 'crdgen/schema';

/**
 * A web application.
 * @crd web.example.com/v1
 * @printColumn Ready .status.conditions[?(@.type=="Ready")].status
 */
export interface WebApp {
  spec: WebAppSpec;
  status?: WebAppStatus;
}

/**
 * @rule !has(self.maxReplicas) || self.maxReplicas >= self.replicas
 * @message maxReplicas must be at least replicas
 */
interface WebAppSpec {
  /**
   * The container image.
   * @minLength 1
   * @example "nginx:stable" @printColumn
   */
  image: string;
  /**
   * The port on which the container listens.
   * @minimum 1 @maximum 65535
   * @default 80
   */
  port?: Integer;
  /**
   * How many Pods to run. With `maxReplicas`, it is the fewest.
   * @minimum 1 @maximum 1000
   * @default 1
   */
  replicas?: Integer;
  /**
   * Has an autoscaler run up to this many Pods.
   * @minimum 1 @maximum 1000
   */
  maxReplicas?: Integer;
  /**
   * Has an Ingress serve the application under this name.
   * @printColumn
   */
  host?: string;
  /** A Secret whose keys become environment variables. The Pods are replaced when it changes. */
  secretName?: string;
  /** Has Prometheus read metrics from this path, if its operator is installed. */
  metricsPath?: string;
}

interface WebAppStatus {
  /** How many Pods are ready. */
  readyReplicas?: Integer;
  conditions?: Condition[];
}
