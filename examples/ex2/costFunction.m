function [J, grad] = costFunction(theta, X, y)
% The cost of logistic regression, and its gradient.

h = sigmoid(X * theta);
J = -mean(y .* log(h) + (1 - y) .* log(1 - h));
grad = X' * (h - y) / length(y);

end
