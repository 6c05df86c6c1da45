apiVersion: v1
kind: ResourceQuota
metadata: {name: medium}
spec:
  hard: {requests.cpu: "2", requests.memory: 2Gi}
