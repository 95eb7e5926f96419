function idx = assign(X, centres)
%ASSIGN The number of the nearest centre, from 1, for each row of X.
%   Distance is Euclidean. Of two centres that are equally near, the first wins.

idx = zeros(size(X, 1), 1);
for i = 1:size(X, 1)
    best = Inf;
    for k = 1:size(centres, 1)
        distance = sum((X(i, :) - centres(k, :)) .^ 2);
        if distance < best
            best = distance;
            idx(i) = k;
        end
    end
end

end
