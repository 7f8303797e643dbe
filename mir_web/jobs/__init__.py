"""Long work, done in short steps that the database records.

A model that extends `models.Job` is a piece of long work. Its steps are functions in the app's `steps.py`:

    @step(queue=Queue.MINING)
    def mine(work: Work[Analysis]) -> None:
        work.report("Mining")                  # progress; stops the step if the job was cancelled
        rules = ...                            # may run twice, so it leaves nothing visible
        with work.finishing():                 # one transaction, committed exactly once
            store(rules)
            enqueue(judge, work.job, first=0)

`steps.step`, `steps.enqueue` and `steps.Work` are for writing steps; `control` cancels and resumes;
`runner.run_here` runs a job in this process. A job is done when its last step is. A `MirError` fails it
with that message, and `steps.RetryLaterError` puts the step back. Celery's messages carry no work: they wake
a worker, which claims the next step from the database, so a lost or doubled message changes nothing.
"""
