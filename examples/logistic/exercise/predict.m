function p = predict(theta, X)
%PREDICT True for each row of X whose probability is one half or more.

p = sigmoid(X * theta) >= 0.5;

end
