% Logistic regression on two standardised features.
clear; close all; clc

data = load('points.txt');
y = data(:, 3);
mu = mean(data(:, 1:2));
sigma = std(data(:, 1:2));
X = [ones(length(y), 1), (data(:, 1:2) - mu) ./ sigma];
plot(X(:, 2), X(:, 3), 'k+'); pause;

[cost, grad] = costFunction([0.1; 0.5; -0.5], X, y);
fprintf('Cost: %.4f\n', cost);

options = optimset('GradObj', 'on', 'MaxIter', 400);
theta = fminunc(@(t) costFunction(t, X, y), zeros(3, 1), options);
accuracy = 100 * mean((sigmoid(X * theta) >= 0.5) == y);
fprintf('Accuracy: %.1f\n', accuracy);
