function centres = recentre(X, idx, K)
%RECENTRE Row k of centres is the mean of the rows of X whose idx is k.
%   A centre without rows moves to the mean of all of X.

centres = zeros(K, size(X, 2));
for k = 1:K
    if any(idx == k)
        centres(k, :) = mean(X(idx == k, :), 1);
    else
        centres(k, :) = mean(X, 1);
    end
end

end
