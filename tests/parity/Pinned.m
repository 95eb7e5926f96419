classdef Pinned
    % A matrix whose products are summed from left to right, whatever BLAS Octave has.
    properties
        value
    end
    methods
        function p = Pinned(value)
            p.value = value;
        end
        function p = ctranspose(a)
            p = Pinned(a.value');
        end
        function p = minus(a, b)
            p = Pinned(double(a) - double(b));
        end
        function v = double(a)
            v = a.value;
        end
        function p = mtimes(a, b)
            sums = cumsum(double(a) .* double(b)', 2);
            p = sums(:, end);
            if isa(a, 'Pinned') && ~isa(b, 'Pinned')
                p = Pinned(p);  % X * theta stays pinned, for the products that use it
            end
        end
    end
end
