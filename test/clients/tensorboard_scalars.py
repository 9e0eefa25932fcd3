"""Prints {run: {tag: [[step, value], …]}} for a log directory, as TensorBoard reads it."""
import json
import math
import sys

from tensorboard.backend.event_processing.event_multiplexer import EventMultiplexer

runs = EventMultiplexer(size_guidance={"scalars": 0}).AddRunsFromDirectory(sys.argv[1]).Reload()
print(json.dumps({
    run: {
        tag: [[each.step, None if math.isnan(each.value) else each.value] for each in runs.Scalars(run, tag)]
        for tag in tags["scalars"]
    }
    for run, tags in runs.Runs().items()
}))
