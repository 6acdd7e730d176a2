export { calcNet as calc_net, getHostname as get_hostname, inSubnet as in_subnet } from './addresses.ts';
export { ipAddrs as ip_addrs, ipAddrs as ipaddrs, ipInSubnet as ip_in_subnet } from './addresses.ts';
export { ipAddrs6 as ip_addrs6, ipAddrs6 as ipaddrs6 } from './addresses.ts';
export { hwAddr as hw_addr, hwAddr as hwaddr, interfaceIp as interface_ip } from './interfaces.ts';
export { interfaces, oneInterface as interface } from './interfaces.ts';
