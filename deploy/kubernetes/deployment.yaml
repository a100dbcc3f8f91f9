apiVersion: apps/v1
kind: Deployment
metadata:
  name: staffcast
spec:
  # The number of replicas is in scaling.yaml. Set here, each apply would undo the autoscaler's work.
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: staffcast }
  template:
    metadata:
      labels: { app.kubernetes.io/name: staffcast }
    spec:
      automountServiceAccountToken: false
      # Or the Service named staffcast would set STAFFCAST_PORT to a tcp:// address.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 80 # preStop, then 60 s for accepted requests
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: staffcast }
      containers:
        - name: staffcast
          image: staffcast
          args: [serve]
          env:
            # One for each CPU requested. The default would be one for each CPU of the node.
            - { name: STAFFCAST_WORKERS, value: "1" }
            - name: STAFFCAST_API_KEY
              valueFrom:
                secretKeyRef: { name: staffcast, key: STAFFCAST_API_KEY }
            - name: STAFFCAST_DATABASE_URL
              value: postgresql://staffcast@staffcast-postgres:5432/staffcast
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: { name: staffcast, key: POSTGRES_PASSWORD }
          ports:
            - { name: http, containerPort: 8000 }
          startupProbe:
            httpGet: { path: /health/live, port: http }
            periodSeconds: 2
            failureThreshold: 60
          # Not /health/ready: a restart is no cure for a database that is down.
          livenessProbe:
            httpGet: { path: /health/live, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /health/ready, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            # Requests keep arriving until every node has heard that this pod is going.
            preStop:
              exec:
                command: [sleep, "10"]
          resources:
            requests: { cpu: "1", memory: 1Gi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: models, mountPath: /srv/staffcast/models, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: models
          persistentVolumeClaim: { claimName: staffcast-models }
        - name: tmp
          emptyDir: { medium: Memory, sizeLimit: 400Mi } # an xlsx answer is written here
