apiVersion: v1
kind: ResourceQuota
metadata: {name: small}
spec:
  hard: {requests.cpu: "1", requests.memory: 2Gi}
