apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: staffcast
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: staffcast }
  minReplicas: 2
  maxReplicas: 6 # raise PostgreSQL's max_connections with it
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: staffcast
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow # or a database outage would block every node drain
  selector:
    matchLabels: { app.kubernetes.io/name: staffcast }
