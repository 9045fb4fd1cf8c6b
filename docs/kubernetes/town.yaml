# Not run on a Kubernetes cluster: see ../cluster-kubernetes.md for what was checked.
apiVersion: v1
kind: ConfigMap
metadata:
  name: town
data:
  CELLWRIGHT_ADMIN: 0.0.0.0:4001
  CELLWRIGHT_DATA: /data/member
  CELLWRIGHT_LOG_FORMAT: json
  CELLWRIGHT_CLUSTER_DRAIN_SECONDS: "60"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: town-cell
spec:
  replicas: 4
  minReadySeconds: 10
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app: town, role: cell}
  template:
    metadata:
      labels: {app: town, role: cell}
    spec:
      terminationGracePeriodSeconds: 90
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 4000, runAsGroup: 4000, fsGroup: 4000}
      containers:
        - name: cell
          image: town:1
          command: [cellwright, serve, /world, --role, cell]
          envFrom:
            - configMapRef: {name: town}
            - secretRef: {name: town-services}
          ports:
            - {name: admin, containerPort: 4001}
          startupProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            timeoutSeconds: 5
            failureThreshold: 4
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
          resources:
            requests: {cpu: "1", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - {name: data, emptyDir: {}}
---
# Leave this out for a world without base scripts.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: town-base
spec:
  replicas: 2
  minReadySeconds: 10
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app: town, role: base}
  template:
    metadata:
      labels: {app: town, role: base}
    spec:
      terminationGracePeriodSeconds: 90
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 4000, runAsGroup: 4000, fsGroup: 4000}
      containers:
        - name: base
          image: town:1
          command: [cellwright, serve, /world, --role, base]
          envFrom:
            - configMapRef: {name: town}
            - secretRef: {name: town-services}
          ports:
            - {name: admin, containerPort: 4001}
          startupProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            timeoutSeconds: 5
            failureThreshold: 4
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
          resources:
            requests: {cpu: "1", memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - {name: data, emptyDir: {}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: town-gateway
spec:
  replicas: 2
  minReadySeconds: 10
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app: town, role: gateway}
  template:
    metadata:
      labels: {app: town, role: gateway}
    spec:
      terminationGracePeriodSeconds: 150
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 4000, runAsGroup: 4000, fsGroup: 4000}
      initContainers:
        # A mounted secret is readable by its group, and the server refuses such a key.
        - name: key
          image: town:1
          command: [install, -m, "600", /secret/server.key, /data/server.key]
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: key, mountPath: /secret, readOnly: true}
      containers:
        - name: gateway
          image: town:1
          command: [cellwright, serve, /world, --role, gateway]
          args: [--listen, "0.0.0.0:4000", --key-file, /data/server.key]
          envFrom:
            - configMapRef: {name: town}
            - secretRef: {name: town-services}
          ports:
            - {name: game, containerPort: 4000, protocol: UDP}
            - {name: web, containerPort: 4000, protocol: TCP}
            - {name: admin, containerPort: 4001}
          startupProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            timeoutSeconds: 5
            failureThreshold: 4
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
          lifecycle:
            preStop:
              exec:
                command: [cellwright, console, --admin, "127.0.0.1:4001", drain, "60"]
          resources:
            requests: {cpu: "2", memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - {name: data, emptyDir: {}}
        - name: key
          secret: {secretName: town-key, defaultMode: 288}  # 0440
---
apiVersion: v1
kind: Service
metadata:
  name: town
spec:
  type: LoadBalancer
  # The gateway's limits go by each client's own address.
  externalTrafficPolicy: Local
  selector: {app: town, role: gateway}
  ports:
    - {name: game, port: 4000, targetPort: game, protocol: UDP}
    - {name: web, port: 4000, targetPort: web, protocol: TCP}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: town
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: town}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: town
spec:
  podSelector:
    matchLabels: {app: town}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - {port: 4000, protocol: UDP}
        - {port: 4000, protocol: TCP}
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports:
        - {port: 4001, protocol: TCP}
