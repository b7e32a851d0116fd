"""The comparison of boundary.py, on other models and data, as a check on its mix."""

from sklearn.datasets import load_wine, make_classification, make_gaussian_quantiles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    ExtraTreesClassifier,
    HistGradientBoostingClassifier,
)
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, NuSVC
from sklearn.tree import DecisionTreeClassifier

from boundary import compare

WINE = load_wine()
DATA = {
    "wine": (WINE.data[:, [0, 6]], WINE.target),
    "6 shells": make_gaussian_quantiles(n_samples=600, n_classes=6, random_state=21),
    "2,000 rows": make_classification(2000, 2, n_redundant=0, random_state=21),
}
MODELS = {
    "LDA": LinearDiscriminantAnalysis(),
    "Naive Bayes": GaussianNB(),
    "Quadratic SVC": SVC(kernel="poly", degree=2, coef0=1),
    "Narrow RBF NuSVC": NuSVC(nu=0.3, gamma=2),
    "Nystroem ridge": make_pipeline(Nystroem(random_state=0), RidgeClassifier()),
    "5-NN": KNeighborsClassifier(),
    "MLP (100), tanh": MLPClassifier(activation="tanh", random_state=0),
    "Tree of depth 6": DecisionTreeClassifier(max_depth=6, random_state=0),
    "Bagged trees": BaggingClassifier(random_state=0),
    "Extra trees": ExtraTreesClassifier(random_state=0),
    "AdaBoost": AdaBoostClassifier(random_state=0),
    "Histogram boosting, depth 4": HistGradientBoostingClassifier(max_depth=4),
}


def main():
    compare(MODELS, DATA)


if __name__ == "__main__":
    main()
