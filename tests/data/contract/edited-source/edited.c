static inline __attribute__((always_inline)) int h(int*a,int x){for(int i=0;i<x;i++){a[i]=a[i]*x+a[i+1]/7; if(a[i]>3)a[i+2]^=x*x;}return a[x]%11;}
int f0(int*a,int x){return h(a+0,x)+h(a,x+0);}
int f1(int*a,int x){return h(a+1,x)+h(a,x+1);}
int f2(int*a,int x){return h(a+2,x)+h(a,x+2);}
int f3(int*a,int x){return h(a+3,x)+h(a,x+3);}
inline __attribute__((always_inline)) int added(int x) { return x * x / 7 + x % 5; }
int main(int n, char** v) { return added(n) + added(v[0][0]) == -1; }
