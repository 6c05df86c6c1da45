apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata:
  name: two-devices
spec:
  devices:
    requests:
      - name: gpus
        exactly: {deviceClassName: gpu, allocationMode: ExactCount, count: 2}
