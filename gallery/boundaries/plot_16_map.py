"""
How do I draw a model that no plane can show?
=============================================

Ten digits do not fit in one plane, so with no options fitplot draws a t-SNE map. Each
place has the class that the model gives to the images round it, and fades where there
are none. ``projection=`` also takes your own coordinates for the rows.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import load_digits
from sklearn.svm import SVC

from fitplot import plot_boundary

X, y = load_digits(return_X_y=True)
model = SVC().fit(X, y)

fig, ax = plt.subplots(figsize=(6, 4.5), layout="constrained")
plot_boundary(ax, model, X, y)
plt.show()
