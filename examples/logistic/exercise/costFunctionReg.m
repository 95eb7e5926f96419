function [J, grad] = costFunctionReg(theta, X, y, lambda)
%COSTFUNCTIONREG Mean log loss and its gradient, with a penalty on every weight but the first.

m = length(y);
h = sigmoid(X * theta);
penalised = [0; theta(2:end)];
J = -(y' * log(h) + (1 - y)' * log(1 - h)) / m + lambda * (penalised' * penalised) / (2 * m);
grad = (X' * (h - y) + lambda * penalised) / m;

end
