"""Prints the runs of an experiment, as MLflow's own client reads them from a tracking server."""
import json
import sys

from mlflow import MlflowClient

client = MlflowClient(sys.argv[1])


def history(run, key):
    points = sorted(client.get_metric_history(run.info.run_id, key), key=lambda point: point.step)
    return [[point.step, point.value] for point in points]


print(json.dumps([
    {
        "id": run.info.run_id,
        "name": run.info.run_name,
        "status": run.info.status,
        "params": run.data.params,
        "tags": run.data.tags,
        "metrics": {key: history(run, key) for key in run.data.metrics},
    }
    for run in client.search_runs([client.get_experiment_by_name(sys.argv[2]).experiment_id])
]))
