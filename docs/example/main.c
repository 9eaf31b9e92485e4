/* The README pipes this failing build to cc. */
#include <math.h>
#include <stdio.h>

int main(int count, char **arguments) {
    printf("%s: %f\n", arguments[0], sqrt(count * 25.0));
    return 0;
}
