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
        return "It keeps rare categories, and is not checked for rows that can be rebuilt."
    return "For the exact 1-NN, it holds labels and features that give the rows away."


def of_features(saved: SavedRun) -> str:
    return "Your rows can be rebuilt from these, and their labels are included." if saved.data.copy else ""


def of_run(saved: SavedRun) -> str:
    if saved.data.copy:
        return "It holds all of your data: every row, its label, and the file's path."
    return f"It names the dataset {saved.data.name}, and holds no copy of it."
