function g = sigmoid(z)
%SIGMOID Squeeze each element of z into the range from 0 to 1.

g = 1 ./ (1 + exp(-z));

end
