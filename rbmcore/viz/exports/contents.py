"""What each export of a run holds of its data, in a sentence for the page and the terminal."""

from rbmcore.data.readers.names import listed
from rbmcore.store import SavedRun
from rbmcore.store.rare_categories import rare_categories
from rbmcore.store.trained_model import TrainedModel
from rbmcore.training.learner import classifies


def of_model(shared: TrainedModel, whole: TrainedModel) -> str:
    """`shared` is the default file that was made of a run's `whole` model."""
    sentences = [f"The model of epoch {shared.epoch:.4g}. It holds no training rows."]
    if shared.accuracies:
        sentences.append(str(shared.accuracies))
    if rare := rare_categories(whole.preprocessor, whole.task) if whole.task else {}:
        columns = listed([*dict.fromkeys(column for column, _ in rare.values())])
        sentences.append(
            f"Categories that only one or two rows have are left out, and count as unseen: "
            f"{len(rare):,}, in {columns}."
        )
    return " ".join(sentences)


def of_model_with_rows(saved: SavedRun) -> str:
    if classifies(saved.settings.method):
        return "Holds rare categories too, and is not checked for rows that can be rebuilt."
    return "The exact 1-NN. Holds each training row's label and features, from which the row can be rebuilt."


def of_features(saved: SavedRun) -> str:
    return (
        "Holds each row's label and features, from which the row can be rebuilt." if saved.data.copy else ""
    )


def of_run(saved: SavedRun) -> str:
    if saved.data.copy:
        return "Holds all of your data: every training and test row, the labels, and the file's path."
    return f"Holds the checkpoints, and names the dataset {saved.data.name} without a copy of it."
