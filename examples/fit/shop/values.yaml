replicas: 2
maxReplicas: 4
migration:
  resources: {}
