apiVersion: v1
kind: Namespace
metadata:
  name: staffcast
  labels:
    pod-security.kubernetes.io/warn: restricted
