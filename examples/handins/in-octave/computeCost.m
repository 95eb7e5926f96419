function J = computeCost(X, y, theta)
% An example hand-in.
J = sum((X * theta - y) .^ 2) / (2 * length(y));
end
