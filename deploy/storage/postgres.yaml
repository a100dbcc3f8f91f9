# One PostgreSQL, with no standby and no backup. While it is down, predictions are refused.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: staffcast-postgres
spec:
  serviceName: staffcast-postgres
  selector:
    matchLabels: { app.kubernetes.io/name: staffcast-postgres }
  template:
    metadata:
      labels: { app.kubernetes.io/name: staffcast-postgres }
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999 # the image's postgres user
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: postgres
          image: postgres:17
          args:
            - --max_connections=150 # up to 16 for each worker of each replica
            - --log_error_verbosity=terse # a full message can quote the row that caused it
          env:
            - { name: POSTGRES_USER, value: staffcast }
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: { name: staffcast, key: POSTGRES_PASSWORD }
            # Below the mount point, which may hold lost+found.
            - { name: PGDATA, value: /var/lib/postgresql/data/log }
          ports:
            - { name: postgres, containerPort: 5432 }
          readinessProbe:
            exec:
              command: [pg_isready, --host=127.0.0.1, --username=staffcast]
            periodSeconds: 5
            timeoutSeconds: 3
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /var/lib/postgresql/data }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 20Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: staffcast-postgres
spec:
  selector: { app.kubernetes.io/name: staffcast-postgres }
  ports:
    - { name: postgres, port: 5432, targetPort: postgres }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: staffcast-postgres
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: staffcast-postgres }
  ingress:
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: staffcast }
      ports:
        - port: postgres
