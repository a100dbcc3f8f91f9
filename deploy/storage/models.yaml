apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: staffcast-models
spec:
  accessModes: [ReadWriteMany] # add a storageClassName if the default class can't be shared
  resources:
    requests: { storage: 5Gi }
---
# The volume's only writer. It idles, so that `kubectl exec` can copy versions in and promote them.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: staffcast-models
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: staffcast-models }
  template:
    metadata:
      labels: { app.kubernetes.io/name: staffcast-models }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 1
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: models
          image: staffcast
          command: [sleep, infinity]
          resources:
            requests: { cpu: 10m, memory: 32Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: models, mountPath: /srv/staffcast/models }
      volumes:
        - name: models
          persistentVolumeClaim: { claimName: staffcast-models }
