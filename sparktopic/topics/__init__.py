"""Topic models: the E-step kernel, the EM schedule, estimators and fitted models."""
