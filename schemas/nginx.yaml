$schema: https://json-schema.org/draft/2020-12/schema
x-crd:
  apiVersion: example.com/v1
  kind: Nginx
  plural: nginxes
  shortNames: [ng]
  scale:
    specReplicasPath: .spec.replicas
    statusReplicasPath: .status.replicas
    labelSelectorPath: .status.selector
description: A set of nginx Pods.
type: object
required: [spec]
properties:
  spec:
    type: object
    properties:
      replicas:
        description: How many Pods to run.
        type: integer
        minimum: 0
        maximum: 100
        default: 1
        x-print-column: { name: Desired }
      image:
        description: The container image of each Pod.
        type: string
        minLength: 1
        default: nginx:stable
        x-print-column: { name: Image }
  status:
    type: object
    properties:
      replicas:
        description: How many Pods exist.
        type: integer
        x-print-column: { name: Current }
      selector:
        description: The label selector of the Pods, for autoscalers.
        type: string
