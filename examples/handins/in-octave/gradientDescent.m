function [theta, J_history] = gradientDescent(X, y, theta, alpha, num_iters)
% An example hand-in.
m = length(y);
J_history = zeros(num_iters, 1);
for iter = 1:num_iters
    e = X * theta - y;
    theta = theta - alpha / m * [sum(e .* X(1)); sum(e .* X(2))];
    J_history(iter) = computeCost(X, y, theta);
end
end
