# A worker whose ranks run within one pod, each on a GPU. This set-up has not been run.
# The API and the workers share Postgres and a ReadWriteMany volume.
#
# For ranks across pods, mpiexec needs SSH, which the image lacks:
# 1. Add openssh-client and openssh-server to the image, and mount one key pair in every pod.
# 2. Run the rank hosts as a StatefulSet behind a headless Service, with sshd as their command and the same volumes.
# 3. Mount a host file here, with a line such as `ranks-0.ranks:4` for each host, and name it in NODEWISE_MPI_HOSTFILE.
# 4. Set NODEWISE_MPI_LAUNCHER to `mpiexec -iface eth0`, so that hosts call back to the worker's address, not its name.
apiVersion: v1
kind: Pod
metadata:
  name: nodewise-worker
spec:
  terminationGracePeriodSeconds: 30
  # So that an init process reaps ended ranks.
  shareProcessNamespace: true
  securityContext:
    runAsNonRoot: true
    # The image's group. Some volumes, such as NFS, ignore this: make their folder writable for 1000 yourself.
    fsGroup: 1000
    fsGroupChangePolicy: OnRootMismatch
  containers:
    - name: worker
      image: nodewise:cuda
      args: [worker]
      envFrom: [{ secretRef: { name: nodewise-database } }]
      resources: { limits: { nvidia.com/gpu: 4 } }
      volumeMounts: [{ name: data, mountPath: /data }, { name: shm, mountPath: /dev/shm }]
  volumes:
    - { name: data, persistentVolumeClaim: { claimName: nodewise-data } }
    # Shared memory for MPI.
    - { name: shm, emptyDir: { medium: Memory } }
